// ml-pca, as installed in the working folder. Variances and scales divide by n - 1.
// getLoadings gives the components as rows.

const load = require("node:module").createRequire(`${process.cwd()}/`);
const { PCA } = load("ml-pca");

if (process.argv.includes("version")) console.log("ml-pca", load("ml-pca/package.json").version);

function analyse({ data, k, scale = false }) {
  const rows = data.map((row) => row.map(Number));
  const fit = new PCA(rows, { scale });
  const reply = {
    eigenvalues: fit.getEigenvalues().slice(0, k),
    components: fit.getLoadings().to2DArray().slice(0, k),
  };
  if (rows.length <= 1000) reply.scores = fit.predict(rows, { nComponents: k }).to2DArray();
  return reply;
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = analyse(request);
  } catch (error) {
    reply = { error: error.message };
  }
  console.log(JSON.stringify({ id: request.id, ...reply }));
});
