import { isUtf8 } from 'node:buffer';
import { MAX_BYTES } from './limits';
import { linesBetween, refusal, TOO_LARGE } from './refusal';

const FIX = 'save the file as UTF-8';

/** By byte-order mark, or else by the zero half of the first character, which in a manifest is ASCII. */
function utf16Order(bytes: Buffer): 'little' | 'big' | undefined {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] > 0 && bytes[1] === 0)) return 'little';
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0)) return 'big';
  return undefined;
}

function isUtf32(bytes: Buffer): boolean {
  return bytes.length >= 4 && (bytes.readUInt16LE(0) === 0 || bytes.readUInt16LE(2) === 0) && bytes.length % 4 === 0;
}

/** The text of a file, with anything undecodable replaced. */
export function decodeLoosely(bytes: Buffer): string {
  if (isUtf32(bytes)) return bytes.toString('latin1').replaceAll('\0', '');
  const order = utf16Order(bytes);
  if (!order) return bytes.toString('utf8');
  const pairs = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (order === 'big' ? pairs.swap16() : pairs).toString('utf16le');
}

function decodeStrictly(bytes: Buffer, file: string): string {
  const refuse = (line: number | undefined, cause: string): Error =>
    refusal({ file, line }, { id: 'invalid-encoding', cause, fix: FIX });
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    throw refusal(
      { file },
      {
        id: 'invalid-encoding',
        cause: 'the file is compressed',
        fix: 'unpack it, or read it as a Helm chart if it is one',
      },
    );
  }
  if (isUtf32(bytes)) throw refuse(undefined, 'the file is UTF-32 or binary, which kubectl does not read');
  const text = decodeLoosely(bytes);
  if (utf16Order(bytes)) {
    if (bytes.length % 2 !== 0) throw refuse(undefined, 'the file starts as UTF-16 but has an odd number of bytes');
  } else if (!isUtf8(bytes)) {
    const line =
      bytes
        .toString('latin1')
        .split(/\r\n?|\n/)
        .findIndex((raw) => !isUtf8(Buffer.from(raw, 'latin1'))) + 1;
    throw refuse(line, 'this line is not UTF-8; it may be Latin-1 or Windows-1252');
  }
  return text;
}

/** The text of a UTF-8 or UTF-16 file, with no byte-order mark and `\n` for every line end. */
export function decode(input: Buffer | string, file: string): string {
  if (input.length > MAX_BYTES) throw refusal({ file }, TOO_LARGE);
  const decoded = typeof input === 'string' ? input : decodeStrictly(input, file);
  const text = (decoded.includes('\r') ? decoded.replace(/\r\n?/g, '\n') : decoded).replace(/^\ufeff+/, '');
  const nul = text.indexOf('\0');
  if (nul >= 0)
    throw refusal(
      { file, line: linesBetween(text, 0, nul) + 1 },
      { id: 'invalid-encoding', cause: 'this line has a zero byte', fix: FIX },
    );
  return text;
}
