{
  const place = document.getElementById("reference");
  // Without a validator, the page asks no other host for anything.
  SwaggerUIBundle({ domNode: place, url: place.dataset.schema, validatorUrl: null, showExtensions: true, defaultModelsExpandDepth: -1 });
}
