// What recent browsers have, and Node 20 and older browsers lack, so that a notebook runs wherever it is opened.
import 'core-js/modules/es.array.from-async.js';
import 'core-js/es/iterator/index.js';
import 'core-js/modules/es.map.group-by.js';
import 'core-js/modules/es.object.group-by.js';
import 'core-js/modules/es.promise.with-resolvers.js';
import 'core-js/es/set/index.js';
