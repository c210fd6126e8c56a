export default {
  base: "./",
  build: { outDir: "../../target/bench/site", emptyOutDir: true, chunkSizeWarningLimit: 2000 },
};
