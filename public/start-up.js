// Shows why the app did not start. It is a script of its own, in old syntax, so that it runs where the app cannot.
(function () {
  var ADVICE =
    'Reload the page to try again. Kindling needs Safari 17.5, Firefox 128, or Chrome or Edge 123, or a later version.';

  function show(cause) {
    // The app replaces this element with its first render.
    var status = document.querySelector('.starting');
    if (!status || status.getAttribute('role') === 'alert') return;
    status.setAttribute('role', 'alert');
    status.textContent = 'Kindling could not start: ' + cause.replace(/\.?$/, '. ') + ADVICE;
  }

  function onError(event) {
    if (event.target instanceof HTMLScriptElement) show('a part of it did not load');
    else if (event.message) show(event.error instanceof Error ? event.error.message : event.message);
  }

  // A script's failure to load does not bubble.
  addEventListener('error', onError, true);
})();
