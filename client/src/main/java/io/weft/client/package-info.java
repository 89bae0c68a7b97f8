/**
 * The command line. {@link io.weft.client.Weft} is the way in.
 *
 * <p>{@code Submit} checks a job ({@code Job}, {@code FolderHistory}, {@code ClusterCheck}), puts
 * its files in {@code Staging} and hands it to YARN. {@code Follower} shows it until it ends, and
 * {@code Outcome} says how it did. The other commands reach a job through {@code Application}.
 */
package io.weft.client;
