/** Sets of a collection's pages, with one bit for each. Every 32 pages are one integer, a block. */
import { countOnes } from "../codec/bits.ts";

export type PageSet = Int32Array;

export const BLOCK_BITS = 5;

export function emptySet(pages: number): PageSet {
  return new Int32Array(Math.ceil(pages / 2 ** BLOCK_BITS));
}

export function has(set: PageSet, page: number): boolean {
  return (set[page >> BLOCK_BITS] & (1 << page)) !== 0;
}

export function add(set: PageSet, page: number): void {
  set[page >> BLOCK_BITS] |= 1 << page;
}

export function remove(set: PageSet, page: number): void {
  set[page >> BLOCK_BITS] &= ~(1 << page);
}

/** These three change their first set, and return it. */
export function unite(set: PageSet, other: PageSet): PageSet {
  for (let block = 0; block < set.length; block++) set[block] |= other[block];
  return set;
}

export function intersect(set: PageSet, other: PageSet): PageSet {
  for (let block = 0; block < set.length; block++) set[block] &= other[block];
  return set;
}

export function subtract(set: PageSet, other: PageSet): PageSet {
  for (let block = 0; block < set.length; block++) set[block] &= ~other[block];
  return set;
}

export function countOf(set: PageSet): number {
  let count = 0;
  for (let block = 0; block < set.length; block++) if (set[block] !== 0) count += countOnes(set[block]);
  return count;
}

/** The lowest page among the given bits of a block. */
export function firstPage(block: number, bits: number): number {
  return (block << BLOCK_BITS) + 31 - Math.clz32(bits & -bits);
}

export function listOf(set: PageSet): number[] {
  const pages: number[] = [];
  for (let block = 0; block < set.length; block++)
    for (let bits = set[block]; bits !== 0; bits &= bits - 1) pages.push(firstPage(block, bits));
  return pages;
}

export function setOf(size: number, pages: readonly number[]): PageSet {
  const set = emptySet(size);
  for (const page of pages) add(set, page);
  return set;
}
