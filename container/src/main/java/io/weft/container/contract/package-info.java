/** How each framework expects to be launched. Adding a framework is adding one class here. */
package io.weft.container.contract;
