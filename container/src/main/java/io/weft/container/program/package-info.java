/** An agent's side of a user's own program: its processes, checkpoints, input and deadlines. */
package io.weft.container.program;
