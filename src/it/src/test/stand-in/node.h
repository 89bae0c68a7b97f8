// The devices that the stand-in plays, as its environment describes them.
//
//   STAND_IN_GPUS       How many the node has. Default: 4.
//   STAND_IN_NODE       A number. Device n has the UUID GPU-<node, 8 hex digits>-5afe-4000-8000-<n, 12>.
//   STAND_IN_MEGABYTES  The memory of each. Default: 16384.
//   STAND_IN_DENIED     Those that a cgroup would hide, such as 0,2.
//   STAND_IN_FAULTS     Such as 0:busy,2:failing. A device can be busy (most of its memory is taken),
//                       full (too little is left for a context, which needs about 500 MB on an H100),
//                       exclusive (it refuses a context), failing (an ECC error), hanging or wrong.
//                       With @N after it, one of the last three begins after N launches in a process;
//                       where there is a log folder, it then strikes once in all. A frozen device hangs
//                       the driver's start. In place of a device's number, "any" means each.
//   STAND_IN_LOGS     A folder. Its file "contexts" gets a line for each context, and "offences" one
//                       for each context on a device on which a live process has one, and each leak.
//
// CUDA_VISIBLE_DEVICES lists indices or unique prefixes of UUIDs. As with the real driver, the first
// entry that names no device ends the list.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace node {

static long number(const char* name, long fallback) {
  return getenv(name) ? atol(getenv(name)) : fallback;
}

static std::vector<std::string> list(const char* name) {
  std::istringstream text(getenv(name) ? getenv(name) : "");
  std::vector<std::string> entries;
  for (std::string entry; getline(text, entry, ',');) entries.push_back(entry);
  return entries;
}

static size_t memory() { return size_t(number("STAND_IN_MEGABYTES", 16384)) << 20; }

static std::string uuid(int device) {
  char text[64];
  snprintf(text, sizeof text, "GPU-%08lx-5afe-4000-8000-%012x", number("STAND_IN_NODE", 0), device);
  return text;
}

static bool is_first_strike(const std::string& kind) {
  const char* logs = getenv("STAND_IN_LOGS");
  return !logs || mkdir((logs + ("/" + kind)).c_str(), 0777) == 0;
}

static bool has_fault(int device, const std::string& kind, long launches = 0) {
  for (const std::string& entry : list("STAND_IN_FAULTS")) {
    size_t at = entry.find('@');
    std::string fault = entry.substr(0, at);
    if (fault == std::to_string(device) + ":" + kind || fault == "any:" + kind) {
      return at == entry.npos || (launches > atol(&entry[at + 1]) && is_first_strike(kind));
    }
  }
  return false;
}

static std::vector<int> visible() {
  std::vector<std::string> denied = list("STAND_IN_DENIED");
  std::vector<int> present, chosen;
  for (int device = 0; device < number("STAND_IN_GPUS", 4); device++) {
    if (!std::count(denied.begin(), denied.end(), std::to_string(device))) present.push_back(device);
  }
  if (!getenv("CUDA_VISIBLE_DEVICES")) return present;
  for (const std::string& entry : list("CUDA_VISIBLE_DEVICES")) {
    std::vector<int> named;
    for (size_t i = 0; i < present.size(); i++) {
      bool prefix = entry.size() > 4 && uuid(present[i]).rfind(entry, 0) == 0;
      if (prefix || entry == std::to_string(i)) named.push_back(present[i]);
    }
    if (named.size() != 1) break;
    chosen.push_back(named[0]);
  }
  return chosen;
}

static int open_in_logs(const std::string& name) {
  if (!getenv("STAND_IN_LOGS")) return -1;
  std::string path = getenv("STAND_IN_LOGS") + ("/" + name);
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

static void note(const std::string& file, const std::string& line) {
  int out = open_in_logs(file);
  if (out < 0) return;
  dprintf(out, "%s\n", line.c_str());
  close(out);
}

// The process has the device until it closes the descriptor that this returns, or dies.
static int occupy(int device) {
  int lock = open_in_logs(uuid(device));
  note("contexts", uuid(device) + " " + std::to_string(getpid()));
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) note("offences", uuid(device) + " is shared");
  return lock;
}

[[noreturn]] static void hang() {
  while (true) pause();
}

}  // namespace node
