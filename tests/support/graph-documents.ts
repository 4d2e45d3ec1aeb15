/** One graph in each format: Ann → Bo with weight 2.5, and Cy alone. */
export const GRAPH_DOCUMENTS = {
  gexf: `<?xml version="1.0"?>
<gexf><graph defaultedgetype="directed">
<nodes><node id="1" label="Ann &amp; Co"/><node id="2" label="Bo"/><node id="3" label="Cy"/></nodes>
<edges><edge id="0" source="1" target="2" weight="2.5"/></edges>
</graph></gexf>`,
  graphml: `<graphml>
<key id="a" for="node" attr.name="label" attr.type="string"><default>Cy</default></key>
<key id="b" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">
<node id="1"><data key="a"><![CDATA[Ann & Co]]></data></node><node id="2"><data key="a">Bo</data></node><node id="3"/>
<edge source="1" target="2"><data key="b">2.5</data></edge>
</graph></graphml>`,
  gml: `# by hand
graph [ directed 1
  node [ id 1 label "Ann &amp; Co" ] node [ id 2 label "B&#111;" ] node [ id 3 label "Cy" ]
  edge [ source 1 target 2 weight 2.5 ]
]`,
  pajek: '*Vertices 3\n1 "Ann & Co"\n2 Bo\n3 "Cy"\n*Arcs\n1 2 2.5 c Blue\n',
  networkx: `{"directed": true, "links": [{"source": 1, "target": 2, "weight": 2.5}],
"nodes": [{"id": 1, "label": "Ann & Co"}, {"id": 2, "label": "Bo"}, {"id": 3, "label": "Cy"}]}`,
  graphology: `{"nodes": [{"key": "1", "attributes": {"label": "Ann & Co"}}, {"key": "2", "attributes": {"label": "Bo"}},
{"key": "3", "attributes": {"label": "Cy"}}], "options": {"type": "directed"},
"edges": [{"key": "e", "source": "1", "target": "2", "attributes": {"weight": 2.5}}]}`,
};
