/* A UCI engine that plays the moves given as its arguments, whatever the position. */
#include <stdio.h>
#include <string.h>

int main(int count, char **script) {
  static char command[1 << 16];
  size_t played = 0;
  while (fgets(command, sizeof command, stdin) && strncmp(command, "quit", 4)) {
    if (!strncmp(command, "position", 8)) {
      const char *moves = strstr(command, "moves");
      played = moves ? strlen(moves + 5) / 5 : 0;
    } else if (!strncmp(command, "go", 2) && played + 1 < (size_t)count) {
      printf("info depth 1 score cp 0\nbestmove %s\n", script[played + 1]);
    } else if (!strcmp(command, "isready\n")) {
      puts("readyok");
    } else if (!strcmp(command, "uci\n")) {
      puts("id name scripted\nuciok");
    }
    fflush(stdout);
  }
}
