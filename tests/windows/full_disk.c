// Loaded into Wine, it fails a write past the limit on a file's size as Windows does on a full disk.
#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void* bytes, size_t count) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  const off_t start = lseek(file, 0, SEEK_CUR);
  if (start < 0 || start + count <= limit.rlim_cur) return syscall(SYS_write, file, bytes, count);
  errno = ENOSPC;
  return -1;
}
