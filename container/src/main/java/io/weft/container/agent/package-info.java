/**
 * The agent's logic: what a container does with the master's orders. It has no thread, clock,
 * socket, file or process of its own. Those are passed in, by {@code AgentMain} on a cluster and by
 * the simulation in tests. Start at {@link io.weft.container.agent.Agent}.
 */
package io.weft.container.agent;
