package io.weft.core.control;

import io.weft.core.net.Address;

/**
 * A server, or a peer in an XGBoost group, from which a worker gets no answer, not even to a ping.
 *
 * @param millis for how long, without the time that the worker spent computing
 * @param reachable whether new connections to the server open, so that only the old one is silent
 */
public record SilentLink(Address server, long millis, boolean reachable) {}
