/**
 * The command line. {@link io.weft.client.Weft} is the way in.
 *
 * <p>A submission passes through the subpackages in this order: {@code cli} reads the arguments,
 * {@code job} checks the job, {@code submit} hands it to YARN, and {@code follow} shows it until it
 * ends. The commands that take an application id use {@code follow} alone. {@code folders}, {@code
 * staging} and {@code yarn} serve them all.
 */
package io.weft.client;
