/**
 * The parameter server's protocol: {@link io.weft.ps.ParameterServer} on one side and {@link
 * io.weft.ps.ServerClient} on the other. Neither has a thread or a socket of its own; each is
 * called from one thread and talks through {@link io.weft.core.net.Link}.
 */
package io.weft.ps;
