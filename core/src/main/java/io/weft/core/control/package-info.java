/**
 * The messages among the client, the master, the agents and their tasks.
 *
 * <p>The master sends each task its whole {@link io.weft.core.control.Message.Orders} whenever they
 * change, and a task sends its whole state whenever that changes. Either can be sent again at any
 * time, so a new connection, or a new master, needs no other catching up.
 *
 * <p>Incarnations, generations, terms and cuts are numbered from one counter, whose upper half is
 * the master's attempt: a number from a later master is larger than any from an earlier one.
 */
package io.weft.core.control;
