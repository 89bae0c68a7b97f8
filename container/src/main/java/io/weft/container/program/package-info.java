/**
 * The real files, ports and processes of a user's own program, and its input. The agent reaches
 * them through {@link io.weft.container.program.LocalRun}.
 */
package io.weft.container.program;
