export default {
  base: "./",
  build: {
    outDir: "../site",
    emptyOutDir: true,
    rolldownOptions: {
      input: ["index.html", "gallery.html"],
    },
  },
};
