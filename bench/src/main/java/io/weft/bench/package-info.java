/**
 * Benchmarks, which {@code bench/run NAME} starts through {@link io.weft.bench.Main}. Each prints a
 * Markdown table on standard output. Those of whole jobs run the built jar as a user would; the
 * others drive a server, a model or the coordinator directly.
 */
package io.weft.bench;
