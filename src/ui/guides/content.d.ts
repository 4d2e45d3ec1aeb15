declare module 'virtual:lessons' {
  const lessons: import('./content-types.ts').Lesson[];
  export default lessons;
}

declare module 'virtual:manual' {
  const pages: import('./content-types.ts').ManualPage[];
  export default pages;
}
