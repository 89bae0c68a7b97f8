/**
 * Drives the built product from outside, for the integration tests and the benchmarks. It knows
 * Weft only by its commands, its JSON and its files.
 */
package io.weft.it.rig;
