import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { IntList } from "../../src/codec/arrays.ts";
import { BitReader, BitWriter } from "../../src/codec/bits.ts";
import { ByteReader, ByteWriter, stringsAt, toUtf8 } from "../../src/codec/bytes.ts";
import { compress, decompress } from "../../src/codec/compression.ts";
import { loadCore } from "../../src/engine/setup.ts";
import { Dictionary, DictionaryWriter } from "../../src/segment/dictionary.ts";
import {
  PostingsWriter,
  postingsSize,
  readPositions,
  readPostings,
  skipPositions,
} from "../../src/segment/postings.ts";
import { memoryFiles } from "../../src/storage/files.ts";
import { Section } from "../../src/storage/sections.ts";
import { orderKeys } from "../../src/text/ordering.ts";
import { termKey } from "../../src/text/terms.ts";

beforeAll(loadCore);
fc.configureGlobal({ seed: 1, numRuns: 150 });

const sortedSet = (max, maxLength) =>
  fc.uniqueArray(fc.nat(max), { minLength: 1, maxLength, size: "max" }).map((values) => values.sort((a, b) => a - b));

test("bit codes round-trip in any mixture", () => {
  const code = fc.oneof(
    fc.tuple(fc.constant("unary"), fc.nat(200)),
    fc.tuple(fc.constant("gamma"), fc.integer({ min: 1, max: 2 ** 31 - 1 })),
    fc.tuple(fc.constant("gamma"), fc.integer({ min: 1, max: 9000 })),
    fc.tuple(fc.constant("rice"), fc.nat(2 ** 26), fc.integer({ min: 18, max: 24 })),
    fc.tuple(fc.constant("golomb"), fc.nat(2 ** 28), fc.nat(24)),
  );
  fc.assert(
    fc.property(fc.array(code, { size: "large" }), (codes) => {
      const writer = new BitWriter();
      for (const [kind, value, k] of codes) writer[kind](value, k);
      const reader = new BitReader(writer.finish());
      expect(codes.map(([kind, , k]) => reader[kind](k))).toEqual(codes.map(([, value]) => value));
      expect(reader.position).toBe(writer.position);
    }),
  );
});

test("byte codes round-trip", () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }).map((text) => text.replaceAll("\0", "")));
  fc.assert(
    fc.property(fc.maxSafeNat(), fc.array(fc.double({ noNaN: true })), texts, (number, floats, strings) => {
      const writer = new ByteWriter();
      writer.varint(number);
      writer.floats(floats);
      writer.texts(strings);
      const reader = new ByteReader(decompress(compress(writer.finish())));
      expect([reader.varint(), [...reader.floats(floats.length)], reader.texts(), reader.done]).toEqual([
        number,
        floats,
        strings,
        true,
      ]);
    }),
  );
});

test("postings and positions round-trip, and skipping lands where reading does", () => {
  const posting = fc.record({ zones: fc.constantFrom(0, 0, 1, 20, 511), positions: sortedSet(70_000, 12) });
  fc.assert(
    fc.property(sortedSet(3000, 150), fc.infiniteStream(posting), (docs, stream) => {
      const postings = [...stream.take(docs.length)];
      const writer = new PostingsWriter(3001);
      writer.begin(docs.length, true);
      for (const [n, { zones, positions }] of postings.entries()) {
        writer.add(docs[n], positions.length, zones);
        writer.writePositions(Int32Array.from(positions), 0, positions.length, 70_001);
      }
      const columns = new Int32Array(postingsSize(docs.length));
      readPostings(new BitReader(writer.postings.finish()), docs.length, 3001, columns);
      expect([...columns.subarray(0, docs.length * 3)]).toEqual([
        ...docs,
        ...postings.map((each) => each.positions.length),
        ...postings.map((each) => each.zones),
      ]);
      const [reading, skipping] = [new BitReader(writer.positions.finish()), new BitReader(writer.positions.finish())];
      for (const { positions } of postings) {
        const found = new IntList(1);
        readPositions(reading, positions.length, 70_001, found);
        expect([...found.view()]).toEqual(positions);
        skipPositions(skipping, positions.length, 70_001);
        expect(skipping.position).toBe(reading.position);
      }
    }),
    { numRuns: 40 },
  );
});

test("a dictionary scan gives exactly the keys with a prefix", async () => {
  const form = fc.string({ unit: fc.constantFrom("a", "b", "y", "é", "я", "𠀀", "𠀁"), minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(form, { maxLength: 700, size: "max" }), fc.array(form), async (forms, prefixes) => {
      const keys = [...new Set(forms.map((each) => termKey(each, "en", false)))].sort();
      const writer = new DictionaryWriter();
      for (const [n, key] of keys.entries()) writer.add(key, 1, (n + 1) * 3, (n + 1) * 5);
      const { dictionaryIndex, dictionary: bytes } = writer.finish();
      const dictionary = new Dictionary(
        dictionaryIndex,
        new Section(memoryFiles(new Map([[1, bytes]])), 1, 0, bytes.length),
      );
      for (const prefix of ["", ...prefixes.map((each) => Array.from(each).slice(0, 3).join(""))]) {
        const found = [];
        await dictionary.each(prefix, (entry) => entry.count > 0 && found.push(entry));
        expect(found.map(({ key, positionsFrom }) => [key, positionsFrom])).toEqual(
          keys.map((key, n) => [key, n * 5]).filter(([key]) => key.startsWith(prefix)),
        );
      }
    }),
    { numRuns: 30 },
  );
});

test("a frame that claims a huge size is refused before anything is allocated", () => {
  const frame = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0xff, 0xff, 0xff, 0x7f, 1, 0, 0);
  expect(() => decompress(frame)).toThrow(/impossible header/);
});

test("keys come out distinct and in the built-in order, and each keeps its number", () => {
  const key = fc.string({ unit: fc.constantFrom("\0", "a", "b", "я", "𠀀", "\ufb01"), maxLength: 5 });
  fc.assert(
    fc.property(fc.array(key, { maxLength: 300, size: "max" }), (given) => {
      const { keys, ranks } = orderKeys(given);
      expect(keys).toEqual([...new Set(given)].sort());
      expect(Array.from(ranks, (rank) => keys[rank])).toEqual(given);
    }),
    { numRuns: 100 },
  );
});

test("any run of joined strings can be read without the others", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\x01", "\x7f", "\x80", "я", "𠀀"), maxLength: 9 });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 60, size: "max" }), fc.nat(), fc.nat(), (texts, a, b) => {
      const joined = toUtf8(texts.join("\0"));
      const first = a % texts.length;
      const count = 1 + (b % (texts.length - first));
      expect(stringsAt(joined, first, count)).toEqual(texts.slice(first, first + count));
      expect(() => stringsAt(joined, texts.length, 1)).toThrow(RangeError);
    }),
  );
});
