/**
 * Length-prefixed frames over TCP, on Netty. Both ends of a connection prove that they know the
 * job's secret before a frame passes. The logic above sees only {@link io.weft.core.net.Link} and
 * {@link io.weft.core.net.Dialer}, so it runs in tests without a socket.
 */
package io.weft.core.net;
