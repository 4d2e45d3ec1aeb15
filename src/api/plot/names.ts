const words = (text: string): string[] => text.trim().split(/\s+/);

/** Marks take data, and then options whose functions are accessors of its rows. */
export const MARKS = new Set(
  words(`
    area areaX areaY arrow auto axisFx axisFy axisX axisY barX barY bollingerX bollingerY boxX boxY cell cellX cellY
    circle cluster contour crosshair crosshairX crosshairY delaunayLink delaunayMesh density differenceX differenceY dot
    dotX dotY frame geo graticule gridFx gridFy gridX gridY hexagon hexgrid hull image line lineX lineY
    linearRegressionX linearRegressionY link raster rect rectX rectY ruleX ruleY sphere spike text textX textY tickX
    tickY tip tree vector vectorX vectorY voronoi voronoiMesh waffleX waffleY`),
);

/** Transforms that replace the rows by groups of rows. */
export const AGGREGATES = new Set(words('bin binX binY group groupX groupY groupZ hexbin'));

/** Transforms take a mark's options last, and give new ones. */
export const TRANSFORMS = new Set([
  ...AGGREGATES,
  ...words(`
    centroid dodgeX dodgeY filter geoCentroid map mapX mapY normalizeX normalizeY pointer pointerX pointerY reverse
    select selectFirst selectLast selectMaxX selectMaxY selectMinX selectMinY shiftX shiftY shuffle sort stackX stackX1
    stackX2 stackY stackY1 stackY2 treeLink treeNode windowX windowY`),
]);

/** Every function of Observable Plot whose call can be recorded, and which the page may therefore replay. */
export const PLOT_FUNCTIONS = new Set([
  ...MARKS,
  ...TRANSFORMS,
  ...words(`
    plot legend marks bollinger formatMonth formatNumber formatWeekday interpolatorBarycentric interpolatorRandomWalk
    normalize numberInterval timeInterval utcInterval window`),
]);

const ONE_ARGUMENT = new Set(
  words(`
    bollinger centroid frame geoCentroid graticule hexgrid interpolatorBarycentric interpolatorRandomWalk legend
    normalize numberInterval plot pointer pointerX pointerY reverse selectFirst selectLast selectMaxX selectMaxY
    selectMinX selectMinY shuffle sphere timeInterval treeLink treeNode utcInterval window`),
);

export function maxArgumentsOfPlot(name: string): number {
  if (name === 'marks') return Infinity;
  return ONE_ARGUMENT.has(name) ? 1 : 2;
}

/** Names that cannot be recorded: they need Plot's code in the kernel, or the cell's code on the page. */
export const UNAVAILABLE = new Set(
  words(`
    Area Arrow BarX BarY Cell Contour Density Dot Frame Geo Hexgrid Image Line Link Mark Raster Rect RuleX RuleY Text
    TickX TickY Tip Vector WaffleX WaffleY autoSpec column find formatIsoDate initializer interpolateNearest
    interpolateNone scale transform valueof version`),
);

/** The channels whose text always names a column, and is never a constant such as a colour. */
export const FIELD_CHANNELS = new Set(words('x y x1 x2 y1 y2 z fx fy'));

/** The channels that an aggregate reads from the rows. It leaves the others to be read from the groups. */
export const GROUPING_CHANNELS = new Set([...FIELD_CHANNELS, ...words('fill stroke title href filter sort')]);

/** The options that take an array with a value for each row, in place of an accessor. */
export const CHANNELS = new Set([
  ...GROUPING_CHANNELS,
  ...words(`
    ariaLabel color fillOpacity fontSize geometry height length opacity path px py r rotate size src strokeOpacity
    strokeWidth symbol text value weight width`),
]);
