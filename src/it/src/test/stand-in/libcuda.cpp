// A stand-in for NVIDIA's libcuda.so.1, so that tests run the real JCuda binding and the real kernels'
// source with no GPU. node.h says how to describe its devices. It is stricter than the driver:
//
// - Queued work is done only when it is waited for, and a queued copy must use pinned memory.
// - New memory is full of NaNs, and each access by a kernel or a copy is checked against its bounds.
// - Memory or a module that outlives its context is an error.
//
// It serves one thread at a time, and one context in a process.
#include <cstdint>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "machine.h"
#include "node.h"

#include "products.cu"
#include "probe.cu"

namespace {

enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  DEVICE_UNAVAILABLE = 46,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  ECC_UNCORRECTABLE = 214,
  ILLEGAL_STATE = 401,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
  LAUNCH_FAILED = 719,
};

// Its address is its first number's, with the top bit set so that the host cannot use it.
using Address = uint64_t;
using Blocks = std::map<Address, std::vector<float>>;
constexpr Address ON_DEVICE = Address(1) << 63;

std::vector<int> visible;

struct Context {
  int device = -1, lock = -1, modules = 0;
  int error = SUCCESS;  // As with the driver, one from a kernel sticks.
  long launches = 0;
  size_t used = 0;
  Blocks memory, pinned;
  std::vector<std::function<void()>> queue;
} context;
thread_local Context* current;

int check_device(int ordinal) {
  if (visible.empty()) return NOT_INITIALIZED;
  return ordinal >= 0 && size_t(ordinal) < visible.size() ? SUCCESS : INVALID_DEVICE;
}

int status() { return current && context.device >= 0 ? context.error : INVALID_CONTEXT; }

bool has_fault(const char* kind) { return node::has_fault(context.device, kind, context.launches); }

size_t free_bytes() { return (has_fault("busy") ? node::memory() / 20 : node::memory()) - context.used; }

int allocate(Blocks& blocks, Address mark, size_t bytes, Address* address) {
  if (bytes == 0 || bytes % sizeof(float)) return INVALID_VALUE;
  std::vector<float> numbers(bytes / sizeof(float), __builtin_nanf(""));
  *address = Address(numbers.data()) | mark;
  blocks[*address] = std::move(numbers);
  return SUCCESS;
}

Out find(Blocks& blocks, Address address) {
  auto block = blocks.find(address);
  return block == blocks.end() ? Out{} : Out{block->second.data(), block->second.size()};
}

bool holds(Blocks& blocks, Address address, size_t bytes) {
  return bytes <= find(blocks, address).count * sizeof(float);
}

int drain() {
  for (const auto& work : std::exchange(context.queue, {})) {
    if (context.error == SUCCESS) work();
  }
  return status();
}

int copy(Address device, const void* host, size_t bytes, bool up, bool queued) {
  if (status()) return status();
  if (!holds(context.memory, device, bytes)) return INVALID_VALUE;
  if (queued && !holds(context.pinned, Address(host), bytes)) return INVALID_VALUE;
  context.queue.push_back([=] {
    float* numbers = find(context.memory, device).numbers;
    if (!numbers || (queued && !holds(context.pinned, Address(host), bytes))) {
      context.error = ILLEGAL_ADDRESS;
    } else if (up) {
      memcpy(numbers, host, bytes);
    } else {
      memcpy(const_cast<void*>(host), numbers, bytes);
      if (has_fault("wrong")) *static_cast<float*>(const_cast<void*>(host)) += 1;
    }
  });
  return queued ? SUCCESS : drain();
}

// Arguments are copied at the launch, and addresses looked up when the kernel runs.
template <class T>
struct Argument {
  Address address;
  explicit Argument(void* from) : address(*static_cast<Address*>(from)) {}
  T get() const {
    Out array = find(context.memory, address);
    return {reinterpret_cast<decltype(T::numbers)>(array.numbers), array.count * sizeof(float) / sizeof(*T::numbers)};
  }
};
template <>
struct Argument<int> {
  int value;
  explicit Argument(void* from) : value(*static_cast<int*>(from)) {}
  int get() const { return value; }
};

// Takes a launch's arguments, and gives what runs it on a grid.
using Function = std::function<std::function<bool(int, int)>(void**)>;

template <class... T>
Function callable(void (*kernel)(T...)) {
  return [kernel](void** arguments) -> std::function<bool(int, int)> {
    auto next = [&] { return *arguments++; };
    std::tuple<Argument<T>...> given{Argument<T>(next())...};
    return [=](int blocks, int threads) {
      auto values = std::apply([](auto... each) { return std::tuple(each.get()...); }, given);
      return machine::run(blocks, threads, [&] { std::apply(kernel, values); });
    };
  };
}

#define ENTRY(name) {#name, callable(name)}
std::map<std::string, Function> functions = {ENTRY(probe), ENTRY(product32), ENTRY(product64), ENTRY(product128),
                                             ENTRY(product_of_doubles)};

}  // namespace

extern "C" {

int cuInit(unsigned flags) {
  if (flags != 0) return INVALID_VALUE;
  visible = node::visible();
  for (int device : visible) {
    if (node::has_fault(device, "frozen")) node::hang();
  }
  return visible.empty() ? NO_DEVICE : SUCCESS;
}

int cuDeviceGetCount(int* count) {
  *count = int(visible.size());
  return check_device(0);
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return check_device(ordinal);
}

int cuDeviceGetName(char* name, int length, int device) {
  snprintf(name, size_t(length), "Stand-in for a GPU");
  return check_device(device);
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  *bytes = node::memory();
  return check_device(device);
}

int cuDeviceGetUuid(unsigned char* bytes, int device) {
  if (check_device(device)) return check_device(device);
  std::string digits = node::uuid(visible[device]).substr(4);
  digits.erase(std::remove(digits.begin(), digits.end(), '-'), digits.end());
  for (int i = 0; i < 16; i++) bytes[i] = std::stoi(digits.substr(2 * i, 2), nullptr, 16);
  return SUCCESS;
}

int cuDevicePrimaryCtxRetain(Context** handle, int device) {
  if (check_device(device)) return check_device(device);
  if (context.device >= 0) return ILLEGAL_STATE;
  if (node::has_fault(visible[device], "exclusive")) return DEVICE_UNAVAILABLE;
  if (node::has_fault(visible[device], "full")) return OUT_OF_MEMORY;
  context.device = visible[device];
  context.lock = node::occupy(context.device);
  *handle = &context;
  return SUCCESS;
}

int cuDevicePrimaryCtxRelease_v2(int) {
  if (context.device < 0) return INVALID_CONTEXT;
  bool leaks = !context.memory.empty() || !context.pinned.empty() || context.modules > 0;
  if (leaks) node::note("offences", "memory or a module outlived its context");
  close(context.lock);
  context = {};
  current = nullptr;
  return leaks ? ILLEGAL_STATE : SUCCESS;
}

int cuCtxSetCurrent(Context* handle) {
  current = handle;
  return SUCCESS;
}

int cuCtxSynchronize() { return status() ? status() : drain(); }

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  *free = free_bytes();
  *total = node::memory();
  return status();
}

int cuMemAlloc_v2(Address* address, size_t bytes) {
  if (status()) return status();
  if (bytes > free_bytes()) return OUT_OF_MEMORY;
  context.used += bytes;
  return allocate(context.memory, ON_DEVICE, bytes, address);
}

int cuMemFree_v2(Address address) {
  context.used -= find(context.memory, address).count * sizeof(float);
  return context.memory.erase(address) ? status() : INVALID_VALUE;
}

int cuMemAllocHost_v2(Address* address, size_t bytes) {
  return status() ? status() : allocate(context.pinned, 0, bytes, address);
}

int cuMemFreeHost(Address address) { return context.pinned.erase(address) ? status() : INVALID_VALUE; }

int cuMemcpyHtoD_v2(Address to, const void* from, size_t bytes) { return copy(to, from, bytes, true, false); }

int cuMemcpyDtoH_v2(void* to, Address from, size_t bytes) { return copy(from, to, bytes, false, false); }

int cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, void*) {
  return copy(to, from, bytes, true, true);
}

int cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, void*) {
  return copy(from, to, bytes, false, true);
}

int cuModuleLoadData(std::string** module, const char* ptx) {
  if (status()) return status();
  *module = new std::string(ptx);
  context.modules++;
  return SUCCESS;
}

int cuModuleUnload(std::string* module) {
  delete module;
  context.modules--;
  return status();
}

int cuModuleGetFunction(Function** function, std::string* module, const char* name) {
  if (module->find(".entry " + std::string(name) + "(") == module->npos) return NOT_FOUND;
  *function = &functions.at(name);
  return status();
}

int cuLaunchKernel(Function* function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                   unsigned threads_y, unsigned threads_z, unsigned, void*, void** arguments, void**) {
  if (status()) return status();
  bool flat = blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1;
  if (!flat || blocks == 0 || threads == 0 || threads > machine::MAX_THREADS) return INVALID_VALUE;
  context.queue.push_back([=, run = (*function)(arguments)] {
    context.launches++;
    if (has_fault("hanging")) node::hang();
    if (!run(int(blocks), int(threads))) context.error = LAUNCH_FAILED;
    if (std::exchange(out_of_bounds, false)) context.error = ILLEGAL_ADDRESS;
    if (has_fault("failing")) context.error = ECC_UNCORRECTABLE;
  });
  return SUCCESS;
}

}  // extern "C"
