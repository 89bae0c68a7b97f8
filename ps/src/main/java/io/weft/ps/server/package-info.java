/**
 * The parameter server: it takes each lane's batches once, groups them into updates, and takes part
 * in checkpoints. It has no thread or socket of its own. Start at {@link
 * io.weft.ps.server.ParameterServer}.
 */
package io.weft.ps.server;
