// Notices a write into a slice that nothing then uses, as in `a.slice(0).assign(1, 5)`. `NDArray`
// reports what becomes of such slices, and each read, `check` and `sync` asks for the error.
//
// JavaScript does not tell a temporary from an array that has a name and will be used later. So a
// read blames a write only once the slice has been disposed, or the array beneath it has been used.

interface Write {
  /** The array that was sliced. */
  base: object;
  /** Made at the write, so that its stack shows the line. */
  error: Error;
  isSuspect: boolean;
}

/** @internal A device's writes into slices that nothing has used since. */
export class LostWrites {
  readonly #writes = new Map<object, Write>();

  noteWrite(op: string, slice: object, base: object): void {
    const error = new Error(
      `${op}: a write was lost: it changed only a slice, which nothing has used since. To change ` +
        "`a`, write `a.slice_mut(index).assign(value)`; to change only the slice, `copy` it first",
    );
    this.#writes.set(slice, { base, error, isSuspect: false });
  }

  noteUse(array: object): void {
    if (this.#writes.size === 0) return;
    // A program that uses one such slice knows that it is a value, and so are the base's others.
    const base = this.#writes.get(array)?.base;
    for (const [slice, write] of this.#writes) {
      if (write.base === base) this.#writes.delete(slice);
      else if (write.base === array) write.isSuspect = true;
    }
  }

  noteDisposal(array: object): void {
    const write = this.#writes.get(array);
    if (write) write.isSuspect = true;
  }

  /** For a read: throws if a write is suspect. */
  reportSuspect(): void {
    this.#report((write) => write.isSuspect);
  }

  /** For `check` and `sync`: throws if any write is still unused. */
  reportAny(): void {
    this.#report(() => true);
  }

  #report(isLost: (write: Write) => boolean): void {
    if (this.#writes.size === 0) return;
    const lost = [...this.#writes.values()].find(isLost);
    if (!lost) return;
    this.#writes.clear();
    throw lost.error;
  }
}
