/**
 * What runs in a worker's or a server's container: {@link io.weft.container.AgentMain} and, for a
 * built-in model, its child {@link io.weft.container.TaskMain}. These classes have the threads, the
 * sockets and the processes. The agent's logic is in {@code agent}.
 */
package io.weft.container;
