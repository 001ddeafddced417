/* Preloaded into a test's subprocess: a Pi's devices are files in $PI_FILES, and SPI transfers are
 * appended to the file that stands for the bus. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/spi/spidev.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *moved(const char *path) {
    static const char *const paths[] = {
        "/dev/spidev0.0", "/dev/gpiomem", "/dev/mem", "/dev/vcio",
        "/proc/cpuinfo", "/proc/device-tree/system/linux,revision",
    };
    static char buffer[4096];
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        if (!strcmp(path, paths[i])) {
            snprintf(buffer, sizeof buffer, "%s%s", getenv("PI_FILES"), strrchr(path, '/'));
            return buffer;
        }
    return path;
}

#define OPEN(name) \
    int name(const char *path, int flags, int mode) { \
        return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, #name))(moved(path), flags, mode); \
    }
#define FOPEN(name) \
    FILE *name(const char *path, const char *mode) { \
        return ((FILE * (*)(const char *, const char *)) dlsym(RTLD_NEXT, #name))(moved(path), mode); \
    }
OPEN(open)
OPEN(open64)
FOPEN(fopen)
FOPEN(fopen64)

int ioctl(int file, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) != SPI_IOC_MAGIC)
        return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(file, request, argument);
    if (request != SPI_IOC_MESSAGE(1))
        return 0;
    if (getenv("PI_SPI_FAILS"))
        return errno = EIO, -1;
    struct spi_ioc_transfer *transfer = argument;
    return write(file, (void *)(size_t)transfer->tx_buf, transfer->len);
}
