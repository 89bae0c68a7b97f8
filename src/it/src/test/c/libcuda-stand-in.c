/*
 * A stand-in for NVIDIA's driver that can list devices and nothing else, so that tests run the real
 * JCuda binding on a machine without a GPU.
 *
 *   gcc -shared -fPIC -Wl,-soname,libcuda.so.1 -o libcuda.so.1 libcuda-stand-in.c
 *
 * The node has STAND_IN_GPUS devices (default 2, at most 64) of 16 GiB. Device n is named
 * "Stand-in GPU n", and its UUID is GPU-0000000n-5afe-4000-8000-0123456789ab, n in hexadecimal.
 * CUDA_VISIBLE_DEVICES lists indices or unique UUID prefixes; as with the real driver, the first
 * entry that names no device ends the list, and naming a device twice is an error.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, INVALID_VALUE = 1, NOT_INITIALIZED = 3, NO_DEVICE = 100, INVALID_DEVICE = 101 };
enum { MAX_DEVICES = 64, UUID_BYTES = 16 };

static int visible[MAX_DEVICES]; /* From a process's ordinal to the node's index. */
static int visible_count;        /* Zero until cuInit has succeeded. */

static int installed_count(void) {
  const char *text = getenv("STAND_IN_GPUS");
  int count = text ? atoi(text) : 2;
  return count > MAX_DEVICES ? MAX_DEVICES : count;
}

/* Returns the index of the one device that an entry names, or -1. */
static int find_device(const char *entry, size_t length) {
  if (length > 0 && strspn(entry, "0123456789") == length) {
    long index = strtol(entry, NULL, 10);
    return index < installed_count() ? (int)index : -1;
  }
  int found = -1;
  for (int index = 0; index < installed_count() && length > strlen("GPU-"); index++) {
    char uuid[48];
    snprintf(uuid, sizeof uuid, "GPU-%08x-5afe-4000-8000-0123456789ab", index);
    if (strncmp(uuid, entry, length) == 0) {
      if (found >= 0) return -1;
      found = index;
    }
  }
  return found;
}

static int check_device(int device) {
  if (visible_count == 0) return NOT_INITIALIZED;
  return device >= 0 && device < visible_count ? SUCCESS : INVALID_DEVICE;
}

int cuInit(unsigned int flags) {
  if (flags != 0) return INVALID_VALUE;
  const char *list = getenv("CUDA_VISIBLE_DEVICES");
  int count = 0;
  if (!list) {
    for (; count < installed_count(); count++) visible[count] = count;
  }
  while (list) {
    size_t length = strcspn(list, ",");
    int index = find_device(list, length);
    if (index < 0) break;
    for (int earlier = 0; earlier < count; earlier++) {
      if (visible[earlier] == index) return INVALID_DEVICE;
    }
    visible[count++] = index;
    list = list[length] == ',' ? list + length + 1 : NULL;
  }
  visible_count = count;
  return count > 0 ? SUCCESS : NO_DEVICE;
}

int cuDeviceGetCount(int *count) {
  *count = visible_count;
  return visible_count > 0 ? SUCCESS : NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return check_device(ordinal);
}

int cuDeviceGetName(char *name, int length, int device) {
  int status = check_device(device);
  if (status == SUCCESS) snprintf(name, (size_t)length, "Stand-in GPU %d", visible[device]);
  return status;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  *bytes = (size_t)16 << 30;
  return check_device(device);
}

int cuDeviceGetUuid(unsigned char *uuid, int device) {
  static const unsigned char first[UUID_BYTES] = {0x00, 0x00, 0x00, 0x00, 0x5a, 0xfe, 0x40, 0x00,
                                                  0x80, 0x00, 0x01, 0x23, 0x45, 0x67, 0x89, 0xab};
  int status = check_device(device);
  if (status == SUCCESS) {
    memcpy(uuid, first, UUID_BYTES);
    uuid[3] = (unsigned char)visible[device];
  }
  return status;
}
