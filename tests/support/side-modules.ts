// Two native libraries for Emscripten, assembled here byte by byte, since the tests have no C compiler.

const [I32, FUNCTION_TYPE, END] = [0x7f, 0x60, 0x0b];
const [CALL, DROP, LOCAL_GET, LOCAL_TEE, GLOBAL_GET, STORE, CONST, ADD] = [
  0x10, 0x1a, 0x20, 0x22, 0x23, 0x36, 0x41, 0x6a,
];

const unsigned = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...unsigned(n >> 7)]);
const sized = (bytes: number[]) => [...unsigned(bytes.length), ...bytes];
const text = (name: string) => sized([...Buffer.from(name)]);
const list = (...items: number[][]) => [items.length, ...items.flat()];
const section = (id: number, bytes: number[]) => [id, ...sized(bytes)];
const takes = (count: number) => [FUNCTION_TYPE, ...sized(Array(count).fill(I32)), 1, I32];
const imported = (name: string, ...kind: number[]) => [...text('env'), ...text(name), ...kind];

function sideModule(needed: string[], ...sections: number[][]) {
  const memoryInfo = section(1, [...unsigned(128), 3, 0, 0]);
  const dylink = section(0, [...text('dylink.0'), ...memoryInfo, ...section(2, list(...needed.map(text)))]);
  return new Uint8Array([0, ...Buffer.from('asm'), 1, 0, 0, 0, ...dylink, ...sections.flat()]);
}

/** `int answer(void) { return 42; }` */
export const LIBANSWER = sideModule(
  [],
  section(1, list(takes(0))),
  section(3, list([0])),
  section(7, list([...text('answer'), 0, 0])),
  section(10, list(sized([0, CONST, 42, END]))),
);

// The module's definition is at the start of the library's memory, with `m_name` at 20. The name itself is at 56.
const NAME_ADDRESS = [GLOBAL_GET, 0, CONST, 56, ADD];
const API_VERSION = [CONST, 0xf5, 0x07];

/** The extension module `native`, whose constant `native` is what `answer` of libanswer.so gives. */
export const NATIVE_MODULE = sideModule(
  ['libanswer.so'],
  section(1, list(takes(0), takes(2), takes(3))),
  section(
    2,
    list(
      imported('answer', 0, 0),
      imported('PyModule_Create2', 0, 1),
      imported('PyModule_AddIntConstant', 0, 2),
      imported('memory', 2, 0, 0),
      imported('__memory_base', 3, I32, 0),
    ),
  ),
  section(3, list([0])),
  section(7, list([...text('PyInit_native'), 0, 3])),
  section(
    10,
    list(
      sized(
        [
          list([1, I32]),
          [GLOBAL_GET, 0, ...NAME_ADDRESS, STORE, 2, 20],
          [GLOBAL_GET, 0, ...API_VERSION, CALL, 1, LOCAL_TEE, 0],
          [...NAME_ADDRESS, CALL, 0, CALL, 2, DROP],
          [LOCAL_GET, 0, END],
        ].flat(),
      ),
    ),
  ),
  section(11, list([0, GLOBAL_GET, 0, END, ...sized([...Array(56).fill(0), ...Buffer.from('native\0')])])),
);
