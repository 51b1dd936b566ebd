// One contestant on one piece of work: node synth.js <json|stock|waves> <form> <objects or file> <outdir>
const { application, addPlusApplication, extensions } = require('./objects');

const [tool, form, input, outdir] = process.argv.slice(2);
const applications = Array.from({ length: Number(input) / 4 || 0 }, (_, index) => index);

if (tool === 'json') {
  const text = applications
    .flatMap(application)
    .map((body) => JSON.stringify(body))
    .join('\n');
  require('node:fs').writeFileSync(`${outdir}/objects.json`, text);
} else {
  const { ApiObject, App, Chart, Include } = require('cdk8s');
  const app = new App({ outdir });
  const chart = new (tool === 'waves' ? require('..').WaveChart : Chart)(app, 'bench');
  const add = (scope, body) => new ApiObject(scope, `${body.kind}-${body.metadata.name}`, body);

  if (form === 'include') {
    new Include(chart, 'included', { url: input });
  } else if (form === 'plus') {
    const kplus = require('cdk8s-plus-28');
    for (const index of applications) addPlusApplication(kplus, chart, index);
  } else if (form === 'groups' || form === 'chained') {
    const { Construct } = require('constructs');
    const groups = Array.from({ length: 100 }, (_, index) => new Construct(chart, `group-${index}`));
    for (const index of applications) application(index).forEach((body) => add(groups[index % groups.length], body));
    if (form === 'chained') groups.slice(1).forEach((group, index) => group.node.addDependency(groups[index]));
  } else {
    for (const index of applications) application(index).forEach((body) => add(chart, body));
    if (form === 'extended') extensions().forEach((body) => add(chart, body));
  }
  app.synth();
}
