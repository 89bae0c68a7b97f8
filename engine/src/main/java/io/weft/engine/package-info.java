/**
 * Training without YARN. {@link io.weft.engine.Worker} follows the master's orders on one thread,
 * and meets the world only through {@link io.weft.engine.Input}, a dialer and a clock.
 */
package io.weft.engine;
