/* Preloaded into Redis: each sync takes SYNC_MS, and then notes in SYNCED how much is on the disk. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int fd) {
    struct stat before;
    fstat(fd, &before);
    usleep(1000 * atoi(getenv("SYNC_MS")));
    int result = syscall(SYS_fdatasync, fd);
    /* The note is its length, which no kill can leave half written. */
    int note = open(getenv("SYNCED"), O_WRONLY | O_CREAT, 0600);
    if (ftruncate(note, before.st_size)) abort();
    close(note);
    return result;
}
