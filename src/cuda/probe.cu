// The health check's kernel, whose answers a float holds exactly. CudaDriver.java checks them.

KERNEL probe(int count, int threads, In x, Out y) {
  int at = this_block() * threads + this_thread();
  if (at < count) y[at] = 3 * x[count - 1 - at] + 1;
}
