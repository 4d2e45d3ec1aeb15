// What browsers have and Node 20 lacks, so that a notebook written in the page also runs on the command line.
import 'core-js/modules/es.array.from-async.js';
import 'core-js/es/iterator/index.js';
import 'core-js/modules/es.map.group-by.js';
import 'core-js/modules/es.object.group-by.js';
import 'core-js/modules/es.promise.with-resolvers.js';
import 'core-js/es/set/index.js';
