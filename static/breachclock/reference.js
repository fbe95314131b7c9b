{
  const place = document.getElementById("reference");
  // Swagger UI's own layout is a whole page, with a second title and a second main landmark.
  const layout = ({ React: { createElement } }) => ({
    components: {
      Embedded: ({ getComponent, specSelectors }) =>
        createElement(
          "div",
          { className: "swagger-ui" },
          createElement(getComponent("SvgAssets")),
          createElement(getComponent("Markdown", true), { source: specSelectors.info()?.get("description") }),
          createElement(getComponent("AuthorizeBtnContainer", true)),
          createElement("h2", { className: "visually-hidden" }, place.dataset.heading),
          createElement(getComponent("operations", true)),
        ),
    },
  });
  // Without a validator, the page asks no other host for anything.
  SwaggerUIBundle({ domNode: place, url: place.dataset.schema, validatorUrl: null, showExtensions: true, plugins: [layout], layout: "Embedded" });
}
