// Methods that are added to a class at run time.

/** Adds a method to a class, as its own syntax would. */
export function define(type: { prototype: object }, name: PropertyKey, value: unknown): void {
  Object.defineProperty(type.prototype, name, { value, writable: true, configurable: true });
}

/** The method that `using` calls. Compilers use the second symbol where there is no first. */
export const DISPOSE: symbol = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/** Makes `using` call `dispose`. */
export function defineDisposal(type: { prototype: { dispose(): void } }): void {
  define(type, DISPOSE, type.prototype.dispose);
}

/** Makes Deno's `console.log` show an object's `toString`, and not all the limits of its device. */
export function defineInspection(type: { prototype: object }): void {
  define(type, Symbol.for("nodejs.util.inspect.custom"), type.prototype.toString);
}
