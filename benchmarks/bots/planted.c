// A Dots bot with five planted best values. The further its parameters are from them, the more
// often it draws a line without looking, so its strength is a smooth function of all five.
//
// turnhall: games = dots
// turnhall: params.a = { default = 0.15, min = 0.0, max = 1.0 }
// turnhall: params.b = { default = 90, min = 0, max = 100 }
// turnhall: params.c = { default = -3.0, min = -5.0, max = 5.0 }
// turnhall: params.d = { default = 2, min = 1, max = 9 }
// turnhall: params.e = { default = 850.0, min = 100.0, max = 1100.0 }

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct { const char *key; double best, range, weight; } PLANTED[] = {
    {"\"a\":", 0.7, 1, 0.40}, {"\"b\":", 35, 100, 0.30}, {"\"c\":", 1.5, 10, 0.50},
    {"\"d\":", 6, 8, 0.35},   {"\"e\":", 400, 1000, 0.25},
};
enum { DOTS = 5, LINE = 6 };

static char message[1 << 16];
static double carelessness;

static void prepare(void) {
    const char *params = strstr(message, "\"params\":");
    carelessness = 0;
    for (int i = 0; i < 5; i++) {
        double off = (atof(strstr(params, PLANTED[i].key) + 4) - PLANTED[i].best) / PLANTED[i].range;
        carelessness += PLANTED[i].weight * off * off;
    }
}

// The boxes on the two sides of a line such as "a1-b1". One off the board is -1.
static void boxes_beside(const char *line, int boxes[2]) {
    int col = line[0] - 'a', row = line[1] - '1', is_across = line[1] == line[4];
    for (int side = 0; side < 2; side++) {
        int r = row - side * is_across, c = col - side * !is_across;
        boxes[side] = r >= 0 && c >= 0 && r < DOTS - 1 && c < DOTS - 1 ? r * DOTS + c : -1;
    }
}

static const char *choose(void) {
    const char *lines[2 * DOTS * DOTS], *safe[2 * DOTS * DOTS];
    int open_sides[DOTS * DOTS] = {0}, boxes[2], count = 0, safe_count = 0;
    srand48(atol(strstr(message, "\"seed\":") + 7));
    for (const char *at = strstr(message, "\"free\":[") + 8; *at == '"'; at += LINE + 2) {
        boxes_beside(lines[count++] = at + 1, boxes);
        for (int side = 0; side < 2; side++)
            if (boxes[side] >= 0) open_sides[boxes[side]]++;
    }
    for (int i = 0; i < count; i++) {
        int fewest = 4;
        boxes_beside(lines[i], boxes);
        for (int side = 0; side < 2; side++)
            if (boxes[side] >= 0 && open_sides[boxes[side]] < fewest) fewest = open_sides[boxes[side]];
        if (fewest == 1) return lines[i];
        if (fewest > 2) safe[safe_count++] = lines[i];
    }
    if (safe_count == 0 || drand48() < carelessness) return lines[lrand48() % count];
    return safe[lrand48() % safe_count];
}

int main(void) {
    while (fgets(message, sizeof message, stdin)) {
        if (strncmp(message, "{\"start\"", 8) == 0) {
            prepare();
            puts("ready");
        } else if (strncmp(message, "{\"turn\"", 7) == 0) {
            printf("%.5s\n", choose());
        }
        fflush(stdout);
    }
}
