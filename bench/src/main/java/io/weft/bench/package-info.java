/**
 * Benchmarks. Each runs the built jar as a user would and prints a Markdown table on standard
 * output.
 */
package io.weft.bench;
