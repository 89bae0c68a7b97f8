/** What every way of training gets from its worker, and what it must provide. */
package io.weft.engine.worker;
