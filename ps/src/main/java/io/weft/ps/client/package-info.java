/**
 * A worker's side of the protocol: it splits gradients and keys among the servers, and puts their
 * answers together. It has no thread or socket of its own.
 */
package io.weft.ps.client;
