/**
 * What a trainer compiles against. Implement {@link io.weft.api.Trainer}, put the class in a jar
 * and submit it with {@code --model CLASS --jars JAR}. The built-in models use nothing else.
 */
package io.weft.api;
