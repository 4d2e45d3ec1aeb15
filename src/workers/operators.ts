import '../api/index.ts';
import '../spark-export/translator/translate.ts';
