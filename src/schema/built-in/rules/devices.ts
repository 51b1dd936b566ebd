// Dynamic resource allocation, in its stable version.
import { among, forbid, RulesByType, TypeRules, unique } from './rule';
import { DNS_LABEL, DNS_SUBDOMAIN, DRIVER_NAME, NOT_NEGATIVE, POSITIVE } from './values';

const withSpec = (): TypeRules => ({ required: 'spec' });

const request = (required: string) => (): TypeRules => ({
  required,
  fields: {
    name: DNS_LABEL,
    deviceClassName: DNS_SUBDOMAIN,
    allocationMode: among('ExactCount All'),
    count: NOT_NEGATIVE,
  },
  check: ({ allocationMode, count }, at) =>
    allocationMode === 'All' && forbid(at, 'count', count || undefined, 'it asks for all'),
});

export const DEVICE_RULES: RulesByType = {
  'resource.DeviceSelector': () => ({ required: 'cel' }),
  'resource.CELDeviceSelector': () => ({ required: 'expression' }),
  'resource.DeviceClassConfiguration': () => ({ required: 'opaque' }),
  'resource.DeviceClaimConfiguration': () => ({ required: 'opaque' }),
  'resource.OpaqueDeviceConfiguration': () => ({ required: 'driver parameters', fields: { driver: DRIVER_NAME } }),
  'resource.ResourceClaimTemplateSpec': () => ({ unchecked: 'metadata' }),
  'resource.DeviceClaim': () => ({ fields: { requests: unique('name') } }),
  'resource.DeviceRequest': () => ({
    required: 'name',
    oneOf: 'exactly firstAvailable',
    grows: true,
    fields: { name: DNS_LABEL },
  }),
  'resource.ExactDeviceRequest': request('deviceClassName'),
  'resource.DeviceSubRequest': request('name deviceClassName'),
  'resource.ResourceSlice': withSpec,
  'resource.ResourceSliceSpec': () => ({
    required: 'driver pool',
    pointers: 'nodeName',
    fields: { driver: DRIVER_NAME, nodeName: DNS_SUBDOMAIN, devices: unique('name') },
    check: (slice, at) => {
      if (
        ['nodeName', 'nodeSelector', 'allNodes', 'perDeviceNodeSelection'].filter((field) => slice[field]).length !== 1
      )
        at.refuse(
          '',
          'does not say in one way which nodes it is for',
          'set one of nodeName, nodeSelector and allNodes',
        );
    },
  }),
  'resource.ResourcePool': () => ({
    required: 'name resourceSliceCount',
    fields: {
      name: (name, at) => name.split('/').forEach((part: string) => DNS_SUBDOMAIN(part, at)),
      generation: NOT_NEGATIVE,
      resourceSliceCount: POSITIVE,
    },
  }),
  'resource.Device': () => ({ required: 'name', fields: { name: DNS_LABEL } }),
};
