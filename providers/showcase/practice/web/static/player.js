// Plays a lesson with Web Audio. It schedules only just ahead, so a new tempo, loop or mix is heard at once.
const STEP = 0.5; // Beats: no note is shorter.
const TICK_MS = 25;
// A hidden tab's timers may fire only once a second.
const aheadSeconds = () => (document.hidden ? 1.5 : 0.15);

export class Player {
  #audio = null;
  #timer = null;
  #marks = [];
  #beat = 0;
  #at = 0;

  // `show(id)` gets the note that is sounding, or null, and is called again when playing stops.
  constructor(lesson, show) {
    Object.assign(this, { lesson, show });
  }

  get isPlaying() {
    return this.#audio !== null;
  }

  start() {
    this.#audio = new AudioContext();
    this.#beat = this.lesson.start;
    this.#at = this.#audio.currentTime + 0.1;
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  stop() {
    clearInterval(this.#timer);
    this.#audio.close();
    [this.#audio, this.#marks] = [null, []];
    this.show(null);
  }

  #tick() {
    const now = this.#audio.currentTime;
    const { start, end, repeats, tempo } = this.lesson;
    while (this.#at < now + aheadSeconds()) {
      if (repeats && (this.#beat < start || this.#beat >= end)) this.#beat = start;
      if (this.#beat >= end) break;
      this.#schedule(60 / tempo);
      this.#beat += STEP;
      this.#at += (STEP * 60) / tempo;
    }
    if (this.#at < now) return this.stop();
    while (this.#marks[1]?.at <= now) this.#marks.shift();
    this.show(this.#marks[0]?.at <= now ? this.#marks[0].id : null);
  }

  #schedule(beatSeconds) {
    const { notes, chords, beatsInBar, melody, backing, metronome } = this.lesson;
    const inBar = this.#beat % beatsInBar;
    const note = notes.find(({ beat }) => beat === this.#beat);
    if (note) this.#marks.push({ id: note.id, at: this.#at });
    if (note && melody) this.#sound("triangle", note.pitch, note.duration * beatSeconds, 0.3);
    if (backing && inBar % 2 === 0) {
      for (const pitch of chords[Math.floor(this.#beat / beatsInBar)]) this.#sound("sine", pitch, 2 * beatSeconds, 0.09);
    }
    if (metronome && inBar % 1 === 0) this.#sound("square", inBar ? 88 : 95, 0.04, 0.08);
  }

  #sound(type, pitch, seconds, level) {
    const tone = new OscillatorNode(this.#audio, { type, frequency: 440 * 2 ** ((pitch - 69) / 12) });
    const volume = new GainNode(this.#audio, { gain: 0 });
    volume.gain.setValueAtTime(0, this.#at).linearRampToValueAtTime(level, this.#at + 0.01);
    volume.gain.exponentialRampToValueAtTime(level / 4, this.#at + seconds * 0.9);
    volume.gain.linearRampToValueAtTime(0, this.#at + seconds);
    tone.connect(volume).connect(this.#audio.destination);
    tone.start(this.#at);
    tone.stop(this.#at + seconds);
  }
}
