/* Draws the first free line, at as little cost as a bot can have. */
#include <stdio.h>
#include <string.h>

int main(void) {
  static char message[1 << 16];
  while (fgets(message, sizeof message, stdin)) {
    const char *free_lines = strstr(message, "\"free\":[\"");
    if (free_lines) printf("%.5s\n", free_lines + strlen("\"free\":[\""));
    else if (!strncmp(message, "{\"start\"", 8)) puts("ready");
    fflush(stdout);
  }
}
