/**
 * What every kind of worker is made of: {@link io.weft.engine.worker.Worker} follows the master's
 * orders on one thread, and meets the world only through its input, a disk, a dialer and a clock.
 */
package io.weft.engine.worker;
