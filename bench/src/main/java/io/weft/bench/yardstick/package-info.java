/**
 * The least that one pass of sparse logistic regression through a parameter server costs. Two
 * workers and a server, in three JVMs, parse one-hot LibSVM text and train with AdaGrad on exact
 * keys. Nothing is checked, the table never grows, and nothing survives a fault.
 */
package io.weft.bench.yardstick;
