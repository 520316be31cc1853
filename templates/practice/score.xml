{% set ACCIDENTALS = {-1: "f", 0: "n", 1: "s"} %}
<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.1">
<meiHead><fileDesc><titleStmt><title/></titleStmt><pubStmt/></fileDesc></meiHead>
<music><body><mdiv><score>
  <scoreDef>
    <staffGrp>
      <staffDef n="1" lines="5" clef.shape="G" clef.line="2" meter.count="4" meter.unit="4"
                keysig="{{ sharps|abs }}{{ "s" if sharps > 0 else "f" if sharps }}"/>
      <staffDef n="2" lines="6" notationtype="tab.guitar" clef.shape="TAB">
        <tuning>
          {% for string in strings %}
          <course n="{{ loop.index }}" pname="{{ string.letter|lower }}" oct="{{ string.octave }}" accid="{{ ACCIDENTALS[string.sharps] }}"/>
          {% endfor %}
        </tuning>
      </staffDef>
    </staffGrp>
  </scoreDef>
  <section>
    {% for notes in bars %}
    {% if loop.index0 is divisibleby BARS_A_LINE %}<sb/>{% endif %}
    <measure n="{{ loop.index }}" right="{{ 'end' if loop.last else 'single' }}">
      <staff n="1"><layer n="1">
        {% for note in notes %}
        {% set in_pair = note.value == 8 and notes[:loop.index0]|selectattr("value", "==", 8)|list|length %}
        {% set opens = note.value == 8 and in_pair is even and not loop.last and loop.nextitem.value == 8 %}
        {% set closes = note.value == 8 and in_pair is odd %}
        {% if opens %}<beam>{% endif %}
        <note xml:id="{{ note.id }}" dur="{{ note.value }}" dots="{{ note.dots }}" pname="{{ note.spelt.letter|lower }}" oct="{{ note.spelt.octave }}"
              {{ "accid" if note.shows_accidental else "accid.ges" }}="{{ ACCIDENTALS[note.spelt.sharps] }}">
          <verse n="1"><syl>{{ note.hole }}</syl></verse>
        </note>
        {% if closes %}</beam>{% endif %}
        {% endfor %}
      </layer></staff>
      <staff n="2"><layer n="1">
        {% for note in notes %}
        <tabGrp dur="{{ note.value }}" dots="{{ note.dots }}">
          <note xml:id="{{ note.id }}-tab" tab.course="{{ note.fingering.string }}" tab.fret="{{ note.fingering.fret }}"/>
        </tabGrp>
        {% endfor %}
      </layer></staff>
      <harm staff="1" tstamp="1">{{ chords[loop.index0].name }}</harm>
    </measure>
    {% endfor %}
  </section>
</score></mdiv></body></music>
</mei>
