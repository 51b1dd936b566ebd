// The packages hold compiled validators and no schemas. A validator says what it wanted in its errors, and shows which
// fields it knows by reading them, so a schema can be found out by asking.

const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };
const ANY_KEY = 'key';
/** Stands for an item of a list in a path. */
const ITEM = 0;
/** A longer list is slow to ask about, and no fault that people commit. */
const LONG_LIST = 65;

function documentWith(path, value) {
  return path.reduceRight((inner, step) => (step === ITEM ? [inner] : { [step]: inner }), value);
}

class Probe {
  constructor(validate) {
    this.validate = validate;
  }

  /** What the validator holds against this value at this place, as lists of parameters by keyword. */
  objections(path, value) {
    const pointer = path.map((step) => `/${String(step).replace(/~/g, '~0').replace(/\//g, '~1')}`).join('');
    this.validate(documentWith(path, value));
    const found = {};
    for (const { instancePath, keyword, params } of this.validate.errors ?? [])
      if (instancePath === pointer) (found[keyword] ??= []).push(params);
    return found;
  }

  /** The limits that a value breaks. One that holds in only some of several forms is no limit of the field. */
  limits(path, value, keywords) {
    const found = this.objections(path, value);
    if (found.oneOf || found.anyOf) return {};
    const broken = keywords.filter((keyword) => found[keyword]);
    return Object.fromEntries(broken.map((keyword) => [keyword, found[keyword][0].limit ?? found[keyword][0].pattern]));
  }

  /** @param around the maps that hold this place, by their fields, so that a type that holds itself ends */
  schemaAt(path, around = []) {
    const found = this.objections(path, () => {});
    const types = [...new Set((found.type ?? []).flatMap(({ type }) => String(type).split(',')))];
    const [type, ...others] = types.filter((each) => each !== 'null').sort();
    if (others.length > 0)
      return type === 'integer' && others.join() === 'string' ? { 'x-kubernetes-int-or-string': true } : ANYTHING;
    if (type === undefined) return ANYTHING;
    if (type === 'object') return this.mapAt(path, around);
    if (type === 'array') {
      return {
        type,
        items: this.schemaAt([...path, ITEM], around),
        ...this.limits(path, [], ['minItems']),
        ...this.limits(path, Array(LONG_LIST).fill(null), ['maxItems']),
      };
    }
    const allowed = found.enum?.length === 1 ? found.enum[0].allowedValues.filter((each) => each !== null) : [];
    if (allowed.length > 0) return { type, enum: allowed };
    if (type === 'string')
      return { type, ...this.limits(path, '', ['minLength', 'pattern']), ...this.limits(path, '\0 !', ['pattern']) };
    if (type === 'boolean') return { type };
    return { type, ...this.limits(path, -(2 ** 30), ['minimum']), ...this.limits(path, 2 ** 30, ['maximum']) };
  }

  mapAt(path, around) {
    const read = new Set();
    let hasFreeKeys = false;
    const spy = new Proxy({}, { get: (_, name) => void read.add(name), ownKeys: () => ((hasFreeKeys = true), []) });
    const found = this.objections(path, spy);
    const names = [...read].filter((name) => typeof name === 'string').sort();
    if (names.length === 0) {
      const values = hasFreeKeys ? this.schemaAt([...path, ANY_KEY], around) : ANYTHING;
      return values === ANYTHING ? { type: 'object', ...ANYTHING } : { type: 'object', additionalProperties: values };
    }
    const identity = names.join();
    if (around.filter((each) => each === identity).length > 1) return ANYTHING;
    const required = found.oneOf || found.anyOf ? [] : (found.required ?? []).map((each) => each.missingProperty);
    const schemaOf = (name) =>
      path.length === 0 && ['metadata', 'status'].includes(name)
        ? { type: 'object', ...ANYTHING }
        : this.schemaAt([...path, name], [...around, identity]);
    return {
      type: 'object',
      properties: Object.fromEntries(names.map((name) => [name, schemaOf(name)])),
      ...(required.length > 0 && { required: [...new Set(required)].sort() }),
    };
  }
}

/** The schema of the objects that a validator, compiled by ajv with `allErrors`, accepts. */
module.exports.schemaOfValidator = (validate) => new Probe(validate).schemaAt([]);
