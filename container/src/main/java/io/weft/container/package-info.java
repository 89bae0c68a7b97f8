/**
 * What runs in a worker's or a server's container: {@link io.weft.container.Agent}, and as its
 * child {@link io.weft.container.Task}. The agent decides nothing; it passes the master's orders
 * down and the task's state up, and makes the process match the orders.
 */
package io.weft.container;
