import 'temml/dist/Temml-Local.css';

export { texToMathMl } from '../../notebook/prose/maths.ts';
