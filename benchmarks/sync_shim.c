/* Preloaded to slow down and count disk syncs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int shimmed(const char *name, int file) {
    int tally = open(getenv("SYNC_TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (write(tally, "x", 1) != 1) abort();
    close(tally);
    usleep(atoi(getenv("SYNC_DELAY")));
    return ((int (*)(int))dlsym(RTLD_NEXT, name))(file);
}

int fsync(int file) { return shimmed("fsync", file); }
int fdatasync(int file) { return shimmed("fdatasync", file); }
