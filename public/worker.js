// Starts the worker whose module is named in the query. Unlike a module worker, a classic one has `importScripts`,
// which is the only way for a cell's code to have line numbers in Safari.
import(decodeURIComponent(location.search.slice(1))).catch(reportError);
